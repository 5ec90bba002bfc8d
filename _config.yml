title: Linear Regression, Checked
author: the linreg-teach authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "*.egg-info", build, benchmarks, docs, linreg_teach, tests, tools, "*.md"]

execute:
  execute_notebooks: "off"  # the notebooks are stored executed, and `make test` re-runs them

parse:
  myst_enable_extensions: [attrs_block, attrs_inline, colon_fence, deflist, dollarmath]

repository:
  url: ""

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx_proof
    - sphinx-mathjax-offline
  local_extensions:
    tools.site.claims: .
    tools.site.outputs: .
    tools.site.repairs: .
    tools.site.terms: .
    tools.site.datasets: .
  config:
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    math_numfig: true
    nb_code_prompt_hide: Hide the code
    numfig_format: {figure: Figure %s}
    prf_realtyp_to_countertyp:  # one sequence of numbers for each chapter
      {definition: theorem, lemma: theorem, corollary: theorem, proposition: theorem}
