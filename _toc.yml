format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/preface
      - file: book/notation
  - caption: "Part I: Geometry"
    numbered: 2
    chapters:
      - file: book/model
      - file: book/mle
      - file: book/projection
  - caption: Appendices
    numbered: 2
    chapters:
      - file: book/checks
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/api
