# How programs print their errors. The client and the hive both get these patterns, as `bhived_spec.errors`.
#
# Search needs none of them to find a lesson: whatever is known to have failed is searched with all its lines. They
# put the likely lines first, and recognise a failure whose exit code was lost. So most programs need no entry here.
#
# Each pattern is a Python regular expression. ^ and $ are the ends of a line, {name} stands for an earlier kind, and
# line breaks are dropped. Its `examples` and `but_not` run as tests. Run `make generate` after an edit.

# ---- Parts of other patterns

exception:
  means: The name of an exception, with its module.
  cases:
    - pattern: (?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception)
      examples: [OSError, java.sql.SQLException, "ActiveRecord::NoDatabaseError"]

system_error:
  means: What an operating system or a shell says, in any letter case.
  cases:
    - pattern: |
        (?i:(?:command )?not found|no such file or directory|permission denied|operation not permitted
        |connection (?:refused|reset|timed out)|no space left on device|address already in use|read-only file system
        |segmentation fault|out of memory|too many open files|not recognized as (?:an internal|the name))
      examples: [Permission denied, connection refused]

http_error:
  means: An HTTP status from 400 to 599, where a tool's text starts with one.
  cases:
    - pattern: '^\W?(?i:HTTP(?:/[\d.]+)?(?: error| status)?|status(?:[ _]code)?|error(?: code)?)[ :=]+[45]\d\d\b'
      examples: ["HTTP 422: {}", HTTP/1.1 503 Service Unavailable, "Status code: 429"]
      but_not: ["HTTP 200: {}"]
    - pattern: |
        ^(?:[45]\d\d:? )?(?:Bad (?:Request|Gateway)|Unauthorized|Forbidden|Not Found|Method Not Allowed|Too Many Requests
        |Unprocessable \w+|Unsupported Media Type|Internal Server Error|Service Unavailable|Gateway Time-?out)(?::|$)
        |^[45]\d\d (?:Conflict|Gone|Pre\w+ \w+|\w+(?: \w+)? Too Large|\w+ Error)\b
      examples: [422 Unprocessable Entity, Internal Server Error, 413 Request Entity Too Large]
      but_not: [500 rows were read]

# ---- What is taken out of a line

escape:
  means: A terminal's code for a colour, a link or the cursor.
  cases:
    - pattern: \x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\([A-Z])
      examples: ["\e[1;31mError\e[0m"]

prefix:
  means: What loggers, build tools and test runners put before a message.
  cases:
    - pattern: ^\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]?|^\[?\d\d:\d\d:\d\d[\d.,]*\]?
      examples: ["2026-03-04T10:11:12.345Z ERROR", "[10:11:12] failed"]
    - pattern: '^(?:#\d+ [\d.]+ |E {2,}|npm (?:error|ERR!)|\s+\| (?=[\w.]+: )|[\s×✗✖❌╰─▶│╷╵]+)'
      examples: ["#8 1.204 E: no package", "E   KeyError", npm ERR! code E404, "│ Error: bad"]

folders:
  means: Where this machine keeps a file. Short system paths, such as /var/run/docker.sock, are the same for all.
  cases:
    - pattern: |
        (?<![\w/:.~@\\-])(?!/(?:etc|var|usr|bin|dev|run|proc|sys)(?:/[\w.-]+){1,3}(?![\w./-]))(?<!GET )(?<!POST )
        (?:(?:~|\.{1,2})?/(?:[\w.@+-]+/)+|[A-Z]:\\(?:[\w.@+ -]+\\)+|(?:[\w.-]+/)+(?=[\w.-]+\.\w+[:(]\d))(?=[\w.])
      examples: [/home/ann/a.csv, 'C:\Users\ann\a.csv', "src/app/a.c:1:2"]
      but_not: [/var/run/docker.sock, "https://example.com/a/b", Cannot POST /v1/refunds]

varying:
  means: What differs between two runs that fail in the same way.
  cases:
    - pattern: '0x[0-9a-f]+|\b[0-9a-f]{8,}\b|\btmp\w+|\(\d+\) (?=panicked)'
      examples: [<A at 0x7f1>, container 9b1de0c4a7f3, tmpx81_q]
    - pattern: '[:(]\d+[:,]\d+|:\d+:|line \d+|(?<![\d.])[\d.]+ ?m?s\b|\d\d:\d\d[\d:.]*'
      examples: ["a.c:1:2", on line 7, after 0.3 s]
      but_not: [status 404]

incidental:
  means: What a lesson's quote of an error leaves out or has otherwise.
  cases:
    - pattern: \b(?:[a-z_]\w*+\.)++(?=[A-Z][a-z]+[A-Z]|Error|Exception)
      examples: [sqlalchemy.exc.OperationalError]
    - pattern: '(?<!\S)\S+\.[A-Za-z]+(?:[:(]\d+[,\d)]*)+:?|^\S*sh: (?:line )?(?:\d+: )?'
      examples: ["a.c:1:2: error", "a.ts(3,7): error", "bash: line 1: jq"]
    - pattern: \b(?:\d+(?:\.\d+)+|[\da-f]{12,}|0x[\da-f]+|\d\d?)\b
      examples: [go 1.30.2, 127.0.0.1, Errno 28]
      but_not: [status 404, E0432]

noise:
  means: What says where and not what, in a log that someone pastes into a question.
  cases:
    - pattern: ^( *)File ".*", line \d.*(?:\n\1 .*)*|^[ |+]*(?:Exception Group )?Traceback \(most recent call last\):?
      examples: ["  File \"a.py\", line 1\n    run()", "Traceback (most recent call last):"]
    - pattern: ^[ \t]+at .*[\d)](?:\ \{)?$
      examples: ["    at total (cart.js:3:8)"]
      but_not: [at least 3]
    - pattern: ^ *(?:\d+ *\|.*|\d+ [-+~] .*|--> .*|\| +File ".*(?:\n *\|    .*)*|\|)|(?<!\w)[-^~=_*]{3,}
      examples: ["2 | let n = 1;", " --> src/main.rs:2:18", ^^^^^]
      but_not: [a | b]
    - pattern: '\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.,]*Z?|(?<!\S)\S+\.[A-Za-z]+(?::\d+)+:?|^\S*sh: (?:line )?\d+: '
      examples: ["2026-03-01T10:00:01Z", "app.py:12:5", "bash: line 1: jq"]
    - pattern: (?<![^\s'"(<])(?:https?://|[A-Za-z]:\\|~?/)(?:[^\s/\\]+[/\\])+
      examples: [/srv/shop/.env, "https://example.com/a"]
      but_not: [and/or]

# ---- Kinds of lines

source:
  means: A line that says where and not what, such as a stack frame or quoted code. It is never searched or sent.
  cases:
    - pattern: '^(?:at \S+ ?\(|at .*:\d+\)?(?: \{)?$|File "|\S+\.py:\d+: (?:in )?\w+$|from \S+:\d+:in |#\d+ |\d+: +0x)'
      examples: [at A.main(A.java:1), 'File "a.py", line 9, in <module>', "test_a.py:3: in test_a"]
    - pattern: ^(?:Traceback |During handling|The above exception|Stack trace:|\.\.\. \d+ more|Node\.js v\d)
      examples: ["Traceback (most recent call last):", ... 1 more]
    - pattern: '^(?:\d+\s*[|│:]|[|>^~#+]|--> |[\w.]+\([^:]*\)$|\S+:\d+(?: \+0x\w+)?$)'
      examples: ["1 | int x = y;", "> open(path)", main.main(), "/srv/app.js:3"]
    - pattern: ^(?:raise|throw|except|return|assert|def|class|import|from|if|with|const|var|let)\b
      examples: [raise ValueError(text), throw err;]
    - pattern: '^(?:LINE \d+: |\[SQL: |\[parameters: |DETAIL: +(?:Key \(|Failing row))'
      examples: ["LINE 1: select 1", "[parameters: ('ann',)]", "DETAIL:  Failing row contains (9, Ann)."]

summary:
  means: A line that says only that something failed, or where to read more.
  cases:
    - pattern: '(?i:^(?:FAIL(?:ED)?|ERROR):? +(?:\S+(?:::|\.py)|\S+ \([\w.]+\)|\(\w+=|collecting |at setup)|^[=_!-]{3}|^\W*[a-z]*\W*$)'
      examples: ["FAILED test_a.py::test_a", "ERROR: test_a (shop.Tests)", "=== ERRORS ===", Aborting]
      but_not: ["Error: (sqlite3.OperationalError) no such table: a", 拒绝合并无关的历史]
    - pattern: '(?i:(?:^|[=,:;/] +|(?:found|with|and) )\d+ (?:failed|errors?|failures?|failing|exceptions?|problems?)\b|\b(?:no|0) (?:errors?|issues)\b)'
      examples: ["Tests: 1 failed, 1 total", Found 2 errors]
    - pattern: |
        (?i:\*\*\* .*Error \d|error is not recoverable|returned status \d|BEGIN failed|aborting due to
        |(?:this|previous) error|subprocess-exited|^(?:errno|syscall|path) )
      examples: ["make: *** [all] Error 2", "tar: Child returned status 1"]
    - pattern: |
        (?i:(?:(?<![a-z]: )exit (?:status|code):? \d|\d exit status|could not compile|build fail|compilation (?:terminated|failed))
        (?!.*: \w+ \w))
      examples: ["collect2: error: ld returned 1 exit status", compilation terminated.]
      but_not: ["docker build failed: no space left", "error obtaining VCS status: exit status 128"]
    - pattern: (?i:re-run maven|\[help 1\] http|complete log|for more information|https?://\S+/issues)
      examples: [A complete log of this run can be found in a file]

remark:
  means: A warning, a note or advice, whatever words it holds.
  cases:
    - pattern: '(?i:^(?:= |\S+ )?\[?(?:\w*warning|warn|note|notice|hint|help|info|debug|usage)\b[\]: ])'
      examples: ["hint: Updates were rejected", "a.c:1:24: warning: unused", npm warn deprecated]

error_line:
  means: A line that is marked as an error's message.
  cases:
    - pattern: '(?:^|[\s(\[]){exception}(?: \[\w+\])?: +\S|^Caused by: |^what\(\): |panicked at |\({exception}\)$'
      examples: ["TypeError [ERR_X]: bad", "Caused by: timeout", cannot load such file -- shop (LoadError)]
    - pattern: '(?i:(?:^|: |\] |\) )\[?(?:fatal error|error|fatal|panic)(?:\[\w+\]| [A-Z]*\d+(?: \(\w+\))?(?: at line \d+)?)?[:\]])'
      examples: ["error[E0382]: borrow", "a.ts(3,7): error TS2322: bad", "ERROR 1040 (HY000): Too many connections"]
    - pattern: '^E: |^code E[A-Z]|: {system_error}|undefined (?:reference|symbol)|\[Errno -?\d+\]|^\S+\.go:\d+:\d+: |{http_error}'
      examples: ["E: Unable to locate package a", code ERESOLVE, "sh: jq: not found", "main.go:7:2: undefined: Store"]

trouble:
  means: A word that reports trouble.
  cases:
    - pattern: |
        (?i:(?<![\w/'-])(?:{system_error}|errors?|exception|fail(?:ed|ure|s)?|fatal|cannot|can't|could ?n[o']t
        |unable to|invalid|denied|refused|rejected|timed out|unknown|unrecognized|unexpected|unsupported|missing|no such
        |conflict|not (?:be )?(?:installed|supported|allowed|defined|available|registered)|does ?n[o']t exist
        |already exists|no module named|is not a|not in \w+ format|unauthorized|forbidden|exceeded|killed
        |abort(?:ed|ing))\b)
      examples: [the quota is exceeded, "gzip: stdin: not in gzip format"]
      but_not: [Switched to a new branch 'fix-error']

# ---- Whether it failed, where no exit code tells

headline:
  means: It shows a failure from anywhere near the end of an output, since details and clean-up follow it.
  cases:
    - pattern: '^(?:Traceback \(most recent call last\):$|  File ".+", line \d+|Exception in thread |panic: |thread ''.*panicked at |Node\.js v\d|terminate called )'
      examples: ["Traceback (most recent call last):", "panic: nil map", Node.js v20.11.0]
    - pattern: '^(?:\S+[:(]\d+[:,\d)]*: (?:fatal )?error\b|(?:error(?:\[\w+\])?|fatal): +\S+[ -]|ERROR:  \w|ERROR \d+ \(\w+\)|│ Error: |(?:PHP )?(?:Fatal|Parse) error: |CMake Error)'
      examples: ["a.c:1:21: error: bad", "fatal: not a git repository", "ERROR:  syntax error", "│ Error: No value"]
      but_not: ["app.py:3:    raise ValueError('error: bad')"]
    - pattern: |
        ^(?:npm (?:error|ERR!) |error Command failed|\s?(?:ELIFECYCLE|ERR_PNPM_)|Oops! Something went wrong|go: (?!downloading|finding|added|upgraded|creating|to add|warning)
        |CONFLICT \(|git: '.+' is not a git|\[ERROR\] (?:Re-run Maven|Failed)|BUILD FAILED|(?:g?make(?:\[\d+\])?|\S+:\d+): \*\*\* )
      examples: [npm error code E404, "go: inconsistent vendoring", "make: *** [all] Error 2"]
      but_not: ["go: downloading example.com/a v1.0.0"]
    - pattern: '^(?:FAILED \(\w+=|FAIL\t|[= ]*(?:tests finished: |Tests: +)?(?:\d+ [a-z ]+, )*[1-9]\d* (?:failed|errors?|exceptions?)(?:,| in )| +[1-9]\d* failing$)'
      examples: [FAILED (errors=1), "=== 1 failed, 3 passed in 0.02s ===", "  2 failing"]
      but_not: ["12 passed, 0 failed in 0.3s"]

last_words:
  means: It shows a failure if it ends an output, or nearly.
  cases:
    - pattern: '^[a-z./][\w./-]*(?: [\w-]+)?: (?:.*[: ])?(?:{system_error}\b|(?:error|ERROR|FATAL|Error [\w ]+): )'
      examples: ["bash: line 1: jq: command not found", "psql: error: connection failed"]
    - pattern: |
        ^(?:[a-z][\w.-]*: (?:cannot|can't|unable to|failed to|\(\d+\)) |E: \w|'.+' is not recognized as|Cannot connect to\x20
        |[✗❌]? ?Failed to \w|\w+: Exiting with failure|tar: Error is not|\S+: No module named |BEGIN failed--|\S+\.go:\d+:\d+: )
      examples: ["curl: (60) SSL certificate problem", "E: Unable to locate package a", "main.go:7:2: undefined: Store"]
    - pattern: '^(?:(?!Error){exception}: +\S|\w.*: \[Errno \d+\] \w|Segmentation fault|Aborted \(core|Killed$)'
      examples: ["KeyError: 'a'", Segmentation fault (core dumped)]
    - pattern: '^\s+(?:at .*(?::\d+\)?|Native Method\))$|\.\.\. \d+ more$|from \S+:\d+:in |\+-{30,}$)'
      examples: ["\tat A.main(A.java:1)", "\t... 1 more", "    +------------------------------------"]

plain_error:
  means: What a tool returns in place of raising. A script that catches an error prints the same, and goes on.
  cases:
    - pattern: '^(?:Error|ERROR|FATAL)(?: [\w ()]{1,40})?: +\S'
      examples: ["Error: b.log is not UTF-8", "Error from server (Forbidden): pods is forbidden"]

went_on:
  means: As an output's last line, it shows that the program got over what it reported before.
  cases:
    - pattern: '\b(?:INFO|DEBUG)\b|(?i:^\W*(?:done|ok|success|finished|completed|recovered)\b|successfully|\d passed)'
      examples: ["Done: 3 rows", "INFO:root:retried"]

passed:
  means: Near the end of an output with no failure in it, it shows that the command passed.
  cases:
    - pattern: '(?i:\b[1-9]\d* pass(?:ed|ing)\b|^\W*(?:ok|pass(?:ed)?|(?:INFO\W+)?build success\w*|success)\b|successfully|\b0 failures, 0 errors)|^ *Finished `'
      examples: [3 passed in 0.1s, OK, "ok  \texample.com/a", "[INFO] BUILD SUCCESS", "    Finished `dev` profile"]
      but_not: [0 passed, Okay then]

exit_line:
  means: A line in which a tool states the exit code, which is the group.
  cases:
    - pattern: |
        (?i:^(?!#|//|\*|if |echo |print)(?:[\[(<]?[\w:'`-]+ ){0,7}?[\[(<]?
        (?:(?:exit|return)(?:ed with)?[ _-]?(?:code|status)(?::? |[:=>])|(?:exit|rc)(?:: ?|=)|(?<=[\[(])exit |exited with )
        (-?\d{1,10})(?:</\w+>|[\])>.:]{0,2})[ \t\r]*$)
      examples: [Exit code 1, "[exit: 1]", <returncode>1</returncode>, Process exited with status 1]
      but_not: [exit 1, exit_code = 1]

exit_lead:
  means: The same before an output's first line.
  cases:
    - pattern: |
        (?i:^(?!if )(?:[\w:]+ ){0,6}?[\[(]?
        (?:(?:exit(?:ed with)?|return|failed with)[ _-]?(?:code|status)[:= ] ?|(?:exit|rc)=|(?<=[\[(])exit )
        (-?\d{1,10})(?:[\])][:.]?|[:,]|\.?(?= (?:std|output|error)))\s)
      examples: ["Command failed with exit code 1: no", "[exit 1] no"]
      but_not: [Exit code 137 means that it ran out of memory]

# ---- What a failure is about

subject:
  means: A value that is the whole point of its message, such as the module that is missing. It is the group.
  cases:
    - pattern: |
        (?:module named|find (?:module|package|crate for)|locate package|load such file --|provides package|has no attribute
        |import name|unresolved import|unexpected keyword argument|distribution found for|satisfies the requirement|KeyError:
        |undefined (?:symbol:|reference to)|ClassNotFoundException:|NoClassDefFoundError:|command not found:|no such column:)
        (?:(?<=[a-z:]) ['"`‘]|(?<=named) |(?<=for) |(?<=package) |(?<=requirement) |(?<=[:-]) )([\w@./+-]*\w)
      examples: ["No module named 'yaml'", Unable to locate package jq, "no such column: total"]
    - pattern: |
        (?<![\w.+-])([\w.+-]++)(?="?: (?:command not found(?!:)|not found|executable file not found|cannot open shared object)
        |' is not recognized as|:(?<=\.h:) No such file)
      examples: ["sh: 1: jq: not found", "zlib.h: No such file or directory"]

endpoint:
  means: The first name in the path of an HTTP request, which is the group.
  cases:
    - pattern: (?:^|(?<=[\s`"'(]))(?=(?<=GET |PUT )|(?<=POST )|(?<=PATCH )|(?<=DELETE )|/(?:api|v\d+)/|/[\w.-]+(?![\w./-]))(?:/(?:api|rest|v\d+)\b)*/([A-Za-z][\w.-]*+)(?![@%]|:\S)
      examples: [POST /refunds/1, "/v1/refunds answers 422", "/refunds: HTTP 422"]
      but_not: [/srv/shop/app.py, and/or]

value:
  means: A word that names what an error is about, such as a package, a column or a file. It is the group.
  cases:
    - pattern: '{subject}'
      examples: ["No module named 'yaml'"]
    - pattern: (?<!\w)(?<!thread )(?:['"`‘“]|« ?)([^\s'"`‘’“”«»]{1,200})(?:['"`’”]| ?»)
      examples: [column "total" does not exist, linker `cc` not found, la base « shop » n'existe pas]
      but_not: [can't open what isn't there]
    - pattern: (?!^\S+:)(?<![^\s(\[=])([\w@.~-]*+(?:[/\\][\w@.+-]*\w)+)
      examples: [Cannot POST /v1/refunds]
      but_not: ["/usr/bin/ld: final link failed"]
    - pattern: (?!^\S+:)(?<![^\s(])([a-z_][a-z\d]*+(?:[_A-Z]|\.(?=[a-z]))(?![\w.]*\.[A-Z][a-z])[\w.]*+(?<!\.))(?![:(]\d)
      examples: [rootDir is not defined, __dirname is not defined, cannot read settings.py]
      but_not: ["sqlite3.OperationalError: database is locked", "a.c:1:2: error"]
    - pattern: '(?<=[a-z]: )([\w@.+-]*\w)(?=$|: {system_error})'
      examples: ["unknown directive: requir", "cd: srcc: No such file or directory"]

quote:
  means: Several words between quotation marks, as a lesson quotes an error. They are the group.
  cases:
    - pattern: (?<!\w)(?:"([^\n]{12,300}?)"|'([^\n]{12,300}?)')(?!\w)|[«“„「]([^\n]{6,300}?)[»”“」]
      examples: ['It says "database is locked".', 出现“拒绝合并无关的历史”时]
      but_not: [It can't open what isn't there]

bare_quote:
  means: A sentence of a lesson, or a piece of its code, that is an error although no quotation marks say so.
  cases:
    - pattern: '{error_line}|^[a-z./][\w./-]*: (?:\S+ \S+ |.*{trouble})'
      examples: ["KeyError: 'DATABASE_URL' at start", "go: go.mod requires go >= 1.27"]
      but_not: ["Solution: if it fails, try again"]

placeholder:
  means: What a lesson has in a value's place when it is about any value.
  cases:
    - pattern: (?i:^(?:x+|xyz|y|foo|bar|name|module|package|command|some\w*|(?:my|your)_\w+)$)
      examples: [X, my_module]
      but_not: [yaml]

own_bug:
  means: A failing test, or an error that a language gives for a bug in the code at hand.
  cases:
    - pattern: '(?i:assert|\bexpect(?:ed)?[(:])|^FAIL(?:ED)?\b(?! to)|DID NOT RAISE|\b\d+ fail(?:ed|ing)\b|^Failed: '
      examples: [assert 1 == 2, "Failed: DID NOT RAISE", "expect(received).toBe(expected)"]
      but_not: [Failed to build wheel for lxml]
    - pattern: \b(?:Syntax|Indentation|Tab|Name|UnboundLocal|ZeroDivision|Index|Key|Lookup|Type|Value|Recursion|NotImplemented|Attribute|Reference|Range|NoMethod)Error\b
      examples: ["KeyError: 'total'"]
    - pattern: 'NullPointer|NullReference|OutOfBounds|OutOfRange|ClassCast|panicked at|^panic: runtime|syntax error'
      examples: [java.lang.NullPointerException, "panic: runtime error: index out of range"]
    - pattern: '\.\w+[:(]\d+[:,\d)]*:? (?:error|undefined|[A-Z]+\d+)|\berror(?:\[E\d+\]| TS\d+)'
      examples: ["a.c:1:25: error: 'y' undeclared", "error[E0308]: mismatched types"]

outside_cause:
  means: It points at a library's version or at the environment, whichever error carries it.
  cases:
    - pattern: 'module ''[\w.]+'' has no attribute|[Cc]annot find module|\.h(?:pp)?: No such file|KeyError: ''[A-Z_]{4,}''|\[ERR_'
      examples: ["AttributeError: module 'numpy' has no attribute 'float'", "KeyError: 'DATABASE_URL'"]
    - pattern: (?i:\b(?:deprecated|removed|no longer|version|incompatib\w+|environment|(?<!No )installed|api.key|locale)\b)
      examples: ["ValueError: numpy.dtype size changed, may indicate binary incompatibility"]
