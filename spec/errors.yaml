# How programs print their errors. The client and the hive both get these patterns, as `bhived_spec.errors`.
# Each is a Python regular expression in which ^ and $ stand for the ends of a line. Its examples run as tests.
# Run `make generate` after an edit.

own_bug:
  means: A failing test, or an error that a language gives for a bug in the code at hand.
  cases:
    - pattern: '(?i:assert|\bexpect(?:ed)?[(:])|^FAIL(?:ED)?\b(?! to)|DID NOT RAISE|\b\d+ fail(?:ed|ing)\b|^Failed: '
      examples: [assert 1 == 2, "Failed: DID NOT RAISE", "expect(received).toBe(expected)"]
      but_not: [Failed to build wheel for lxml]
    - pattern: '\b(?:Syntax|Indentation|Tab|Name|UnboundLocal|ZeroDivision|Index|Key|Lookup|Type|Value|Recursion|NotImplemented|Attribute|Reference|Range)Error\b'
      examples: ["KeyError: 'total'"]
    - pattern: 'NullPointer|NullReference|OutOfBounds|OutOfRange|ClassCast|panicked at|^panic: runtime|syntax error'
      examples: [java.lang.NullPointerException, "panic: runtime error: index out of range"]
    - pattern: '\.\w+[:(]\d+[:,\d)]*:? (?:error|undefined|[A-Z]+\d+)|\berror(?:\[E\d+\]| TS\d+)'
      examples: ["a.c:1:25: error: 'y' undeclared", "error[E0308]: mismatched types"]

outside_cause:
  means: It points at a library's version or at the environment, whichever error carries it.
  cases:
    - pattern: 'module ''[\w.]+'' has no attribute|[Cc]annot find module|\.h(?:pp)?: No such file|KeyError: ''[A-Z_]{4,}'''
      examples: ["AttributeError: module 'numpy' has no attribute 'float'", "KeyError: 'DATABASE_URL'"]
    - pattern: '(?i:\b(?:deprecated|removed|no longer|version|incompatib\w+|environment|(?<!No )installed|api.key|locale)\b)'
      examples: ["ValueError: numpy.dtype size changed, may indicate binary incompatibility"]

value:
  means: A word that names what an error is about, such as a package, a column, a file or an endpoint.
  cases:
    - pattern: '(?<!\w)(?:''[^''\s]+''|"[^"\s]+"|`[^`''\s]+[`'']|‘[^’\s]+’|« ?[^»\s]+ ?»|“[^”\s]+”)'
      examples: ["No module named 'yaml'", "unresolved import `serde`"]
      but_not: [can't open what isn't there]
    - pattern: '(?<![^\s(\[=])[\w@.~-]*(?:[/\\][\w@.+-]+)+'
      examples: [POST /v1/refunds]
    - pattern: '(?<=[a-z]: )[\w@.+-]*\w(?=$|: (?:command )?not found)'
      examples: ["no such table: orders", "sh: jq: not found"]
