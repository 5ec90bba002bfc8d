title: Linear Regression, Checked
author: the linreg-teach authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "*.egg-info", build, benchmarks, docs, linreg_teach, tests, tools, practice, "*.md"]

execute:
  execute_notebooks: "off"  # the notebooks are stored executed, and `make test` re-runs them

parse:
  myst_enable_extensions: [attrs_block, attrs_inline, colon_fence, deflist, dollarmath]

repository:
  url: ""  # once set, pages link to Colab, Binder and the issue tracker

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false  # tools/site/printing.py lays out the book
  latex_documents:
    targetname: book.tex

sphinx:
  recursive_update: true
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
    tools.site.exercises: .
    tools.site.repository: .
    tools.site.kit: .
    tools.site.api: .
    tools.site.wrapping: .
    tools.site.printing: .
  config:
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    html_context: {default_mode: auto}
    html_copy_source: false
    html_domain_indices: false
    html_theme_options: {use_download_button: false, use_fullscreen_button: false}
    latex_domain_indices: false
    latex_use_xindy: false
    math_numfig: true
    napoleon_custom_sections: [Returns]  # as plain text, in which a colon is only a colon
    napoleon_use_ivar: true
    nb_code_prompt_hide: Hide the code
    nitpick_ignore_regex: [[py:class, '(collections|matplotlib|numpy|pandas|sympy)\..*']]
    numfig_format: {figure: Figure %s}
    prf_realtyp_to_countertyp:  # one sequence of numbers for each chapter
      {definition: theorem, lemma: theorem, corollary: theorem, proposition: theorem, remark: theorem}
