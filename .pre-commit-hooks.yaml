- id: namelens
  name: namelens
  description: Finds changed Java, Python and C++ functions whose name or doc comment contradicts their code.
  entry: namelens check --workspace .
  args: [--pre-commit]
  language: python
  language_version: python3.14
  types_or: [java, python, c++]
  files: \.(java|py|cpp|cc|cxx|h|hh|hpp|hxx|inl)$
  require_serial: true
