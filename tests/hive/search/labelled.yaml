# One team's hive, and searches with their right answers. A model wrote and labelled it, and no weight was fitted to it.
# The lessons share a stack on purpose: most searches that want nothing are on a subject that the hive knows.
lessons:
  - title: Alembic misses new enum values
    text: Autogenerate does not compare the members of a PostgreSQL enum. Add `ALTER TYPE ... ADD VALUE` to the revision by hand.
    questions: [I added a status to the enum but the generated migration is empty]
  - title: Two branches each added a migration
    text: "`alembic upgrade head` stops with \"Multiple head revisions are present for given argument 'head'\". Run `alembic merge heads`."
    questions: ["After rebasing, alembic complains about multiple heads. What now?"]
    failures: [[alembic, "FAILED: Multiple head revisions are present for given argument 'head'; please specify a specific target revision"]]
  - title: psycopg2 does not build in the slim image
    text: "pip ends with `Error: pg_config executable not found.` Install libpq-dev and gcc first, or use psycopg2-binary."
    questions: [pip install psycopg2 fails in docker]
    failures: [[pip, "Error: pg_config executable not found.\nerror: metadata-generation-failed"]]
  - title: "TypeError: Client.__init__() got an unexpected keyword argument 'proxies'"
    text: httpx 0.28 removed that argument, and old versions of openai still pass it. Upgrade openai.
    questions: [The OpenAI client broke after we upgraded httpx]
    failures: [[python3, "TypeError: Client.__init__() got an unexpected keyword argument 'proxies'"]]
  - title: The package for `import yaml` is PyYAML
    text: "On `ModuleNotFoundError: No module named 'yaml'`, run `pip install pyyaml`."
    questions: [which package do I install to import yaml]
    failures: [[pytest, "ModuleNotFoundError: No module named 'yaml'"]]
  - title: Lazy loading does not work in async SQLAlchemy sessions
    text: "Touching a relationship raises `MissingGreenlet: greenlet_spawn has not been called`. Load it with selectinload()."
    questions: ["Why do I get MissingGreenlet when I read order.items?"]
    failures: [[pytest, "sqlalchemy.exc.MissingGreenlet: greenlet_spawn has not been called; can't call await_only() here. Was IO attempted in an unexpected place?"]]
  - title: The connection pool runs dry under load
    text: "\"QueuePool limit of size 5 overflow 10 reached\" means that sessions leak. Open each in a `with` block."
    questions: ["Friday's load test went badly. Requests hang and then time out waiting for a database connection from the pool, though Postgres is idle."]
    failures: [[uvicorn, "sqlalchemy.exc.TimeoutError: QueuePool limit of size 20 overflow 0 reached, connection timed out, timeout 30.00"]]
  - title: Docker build runs out of disk space
    text: When a build stops with "no space left on device", run `docker system prune` to delete old layers.
    questions: ["my container image won't build, the disk is full"]
    failures: [[docker, "ERROR: failed to solve: write layer.tar: no space left on device"]]
  - title: Git refuses a mounted checkout in CI
    text: "It says `fatal: detected dubious ownership in repository`. Run `git config --global --add safe.directory \"$PWD\"`."
    questions: [git says dubious ownership inside the CI container]
    failures: [[git, "fatal: detected dubious ownership in repository at 'shop'"]]
  - title: Recover commits after git reset --hard
    text: "`git reflog` lists where HEAD has been. Make a branch from the entry before the reset."
    questions: ["Help, I ran a hard reset in the wrong terminal and three days of commits are gone. Coffee first."]
  - title: npm cannot resolve peer dependencies of the admin app
    text: "`npm install` fails with ERESOLVE unable to resolve dependency tree. Use `npm ci`, which follows the lock file."
    questions: [npm install gives a peer dependency conflict]
    failures: [[npm, "code ERESOLVE ERESOLVE unable to resolve dependency tree"]]
  - title: Webpack 4 on Node 17 or later
    text: The build dies with ERR_OSSL_EVP_UNSUPPORTED. Set NODE_OPTIONS=--openssl-legacy-provider.
    questions: ["The front end no longer builds since the Node update, something about ERR_OSSL_EVP_UNSUPPORTED"]
    failures: [[node, "Error: error:0308010C:digital envelope routines::unsupported\ncode: 'ERR_OSSL_EVP_UNSUPPORTED'"]]
  - title: The company proxy breaks TLS in Python
    text: "requests raises CERTIFICATE_VERIFY_FAILED: self-signed certificate in certificate chain. Point REQUESTS_CA_BUNDLE at our root certificate."
    questions: [certificate errors from requests when I am behind the office proxy]
    failures: [[python, "ssl.SSLCertVerificationError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: self-signed certificate in certificate chain (_ssl.c:1006)"]]
  - title: The CI image has no jq
    text: "Scripts fail with `jq: command not found`. Use `python -m json.tool`, or install it in the job."
    questions: ["is jq available in the CI image?"]
    failures: [[jq, "bash: line 3: jq: command not found"]]
  - title: nginx answers 413 to large uploads
    text: Raise client_max_body_size in the server block and reload.
    questions: ["Customers complain that uploading large videos fails, and nginx is in front. What do I change?"]
  - title: Celery workers keep running old code
    text: Workers import tasks once. Restart them after each deploy, or a new task is "unregistered".
    questions: [I deployed a change to a Celery task but the worker behaves as before]
  - title: Build an index without blocking writes
    text: Use CREATE INDEX CONCURRENTLY on big PostgreSQL tables, outside a transaction.
    questions: [how to add an index to a busy postgres table without locking it]
  - title: Cron jobs do not see your PATH
    text: Cron starts with a bare environment. Use absolute paths, or set PATH at the top of the crontab.
    questions: [my script works in the terminal but cron cannot find the command]

unwanted_messages:
  - Add a column for the customer's phone number, and write the migration
  - Write a Dockerfile for the admin app
  - Please rename the orders module to checkout and update the imports
  - Run the tests and tell me what happens
  - Thanks, that is all for today!
  - Commit this with a good message and push the branch
  - Explain how our Celery tasks send the invoices
  - Write a short poem about a database
  - "The total on the invoice is wrong when a voucher applies. Steps: add two items, enter SPRING10, check out. Expected 18.00, got 20.00. It started after the last deploy, and the tests in test_invoice.py still pass."
  - Gradle sync fails after the Kotlin upgrade

unwanted_failures:
  - [pytest, "AssertionError: assert 20 == 18"]
  - [pytest, "TypeError: Invoice.__init__() got an unexpected keyword argument 'voucher'"]
  - [python, "KeyError: 'price'"]
  - [python, "AttributeError: 'NoneType' object has no attribute 'items'"]
  - [pytest, "sqlalchemy.exc.IntegrityError: duplicate key value violates unique constraint \"orders_pkey\""]
  - [alembic, "FAILED: Can't locate revision identified by '3f2a'"]
  - [git, "fatal: not a git repository (or any of the parent directories): .git"]
  - [npm, "Missing script: \"lint\""]
  - [docker, "ERROR: failed to solve: dockerfile parse error on line 4: unknown instruction: RUM"]
  - [cat, "cat: notes.txt: No such file or directory"]
  - [python, "ModuleNotFoundError: No module named 'shop.vouchers'"]
  - [helm, "bash: helm: command not found"]

# The wrong answers that we know of. A test fails when one is added, and also when one is mended.
known_wrong:
  with_the_model:
    # Each repeats half of a title, and the model cannot tell a task from a question.
    unwanted_messages: &half_a_title [Write a Dockerfile for the admin app, Explain how our Celery tasks send the invoices]
    quoted_errors:
      # Too little is left of the quote once its value differs.
      - 'psycopg2.errors.DuplicateTable: relation "invoices'
      # A young hive shows a lesson that has all of a short error, or its name in the title.
      - &all_of_a_short_error 'bash: ./run.sh: Permission denied'
      - 'FileNotFoundError: [Errno 2] No such file or direc'
  by_keywords:
    # Each lesson has only a few words of a long error. The model makes up for that.
    failures at 0.4: [node]
    quoted_errors: ['torch.OutOfMemoryError: CUDA out of memory. Tried ', *all_of_a_short_error]
    unwanted_messages: *half_a_title
    # These share only two words with their lessons, which is enough for an asked search and too few for recall.
    recalled:
      - I added a status to the enum but the generated migration is empty
      - my script works in the terminal but cron cannot find the command
