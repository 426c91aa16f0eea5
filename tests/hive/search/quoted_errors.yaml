# Lessons that quote part of an error, with commands and their output. A model wrote and labelled them, and
# benchmarks/fit_search.py fits the weights to them too.
- title: OpenCV in slim images
  text: '`ModuleNotFoundError: No module named ''cv2''` means opencv-python-headless is missing. Install it.'
  shown_at:
    - [python a.py, 'ModuleNotFoundError: No module named ''cv2''']
  not_shown_at:
    - [python a.py, 'ModuleNotFoundError: No module named ''requests''']
    - [python a.py, 'ModuleNotFoundError: No module named ''numpy''']
    - [python a.py, 'ModuleNotFoundError: No module named ''app''']
- title: Use python3 on the build box
  text: 'bash: python: command not found. Only python3 is installed there.'
  shown_at:
    - [python x.py, '/bin/sh: 1: python: not found']
    - [python x.py, 'bash: line 1: python: command not found']
  not_shown_at:
    - [jq x, 'bash: jq: command not found']
    - [node x, 'bash: node: command not found']
    - [docker x, 'bash: docker: command not found']
- title: Dev server port taken
  text: 'Error: listen EADDRINUSE: address already in use :::3000. An old server is still up; stop it with fuser -k.'
  shown_at:
    - [node s.js, 'Error: listen EADDRINUSE: address already in use 127.0.0.1:8080']
- title: Git in a mounted volume
  text: Git says 'detected dubious ownership'. Add the folder to safe.directory.
  shown_at:
    - [git status, 'fatal: detected dubious ownership in repository at ''/workspace/acme-billing''']
  not_shown_at:
    - [git status, 'fatal: not a git repository (or any of the parent directories): .git']
- title: Binary built on a newer distro
  text: './app: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.34'' not found. Build on the oldest target.'
  shown_at:
    - [./server, './server: /lib64/libc.so.6: version `GLIBC_2.38'' not found (required by ./server)']
- title: Postgres is not up yet in CI
  text: 'psql: error: connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused. Wait with pg_isready.'
  shown_at:
    - [python m.py, 'psycopg2.OperationalError: connection to server at "db" (172.18.0.2), port 6543 failed: Connection refused']
- title: Corporate proxy
  text: If you see CERTIFICATE_VERIFY_FAILED, point REQUESTS_CA_BUNDLE at the company bundle.
  shown_at:
    - [python g.py, 'requests.exceptions.SSLError: HTTPSConnectionPool(host=''api.example.com'', port=443): Max retries exceeded with url: /v1/items (Caused by SSLError(SSLCertVerificationError(1, ''[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: unable to get local issuer certificate (_ssl.c:1006)'')))']
- title: Full disk on runners
  text: '"No space left on device" on a runner: run docker system prune.'
  shown_at:
    - [cp a b, 'cp: error writing ''/mnt/out/model.bin'': No space left on device']
    - [python t.py, 'OSError: [Errno 28] No space left on device: ''/tmp/ckpt/shard-0003.pt''']
  not_shown_at:
    - [python t.py, 'FileNotFoundError: [Errno 2] No such file or directory: ''a.txt''']
- title: SQLite under parallel tests
  text: Tests fail with 'database is locked'. Set a busy timeout.
  shown_at:
    - [python t.py, 'sqlite3.OperationalError: database is locked']
    - [python t.py, 'sqlalchemy.exc.OperationalError: (sqlite3.OperationalError) database is locked']
  not_shown_at:
    - [python t.py, 'sqlite3.OperationalError: no such table: users']
- title: Missing libGL
  text: 'ImportError: libGL.so.1: cannot open shared object file: No such file or directory. apt install libgl1.'
  shown_at:
    - [python a.py, 'ImportError: libGL.so.1: cannot open shared object file: No such file or directory']
  not_shown_at:
    - [python a.py, 'ImportError: libcudnn.so.8: cannot open shared object file: No such file or directory']
    - [cat x, 'cat: x.txt: No such file or directory']
- title: Express missing after clone
  text: 'Error: Cannot find module ''express''. Run npm ci in api/.'
  shown_at:
    - [node i.js, 'Error: Cannot find module ''express''']
  not_shown_at:
    - [node i.js, 'Error: Cannot find module ''lodash''']
    - [node i.js, 'Error: Cannot find module ''./config''']
- title: Container name clash
  text: The container name "/web" is already in use by container "3f2a9c". Remove it with docker rm.
  shown_at:
    - [docker run x, 'docker: Error response from daemon: Conflict. The container name "/redis-cache" is already in use by container "9b1de0c4a7f3e2d1". You have to remove (or rename) that container to be able to reuse that name.']
  not_shown_at:
    - [docker run x, 'docker: Error response from daemon: No such image: foo:latest']
- title: Training OOM
  text: 'CUDA out of memory: halve the batch size.'
  shown_at:
    - [python t.py, 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 512.00 MiB. GPU 0 has a total capacity of 15.77 GiB of which 301.12 MiB is free. Process 4411 has 15.47 GiB memory in use.']
- title: Migration ran twice
  text: 'relation "users" already exists: stamp the revision with alembic stamp head.'
  shown_at:
    - [alembic upgrade head, 'psycopg2.errors.DuplicateTable: relation "invoices" already exists']
- title: Deploy key
  text: 'Permission denied (publickey) from git: load the deploy key with ssh-add.'
  shown_at:
    - [git pull, 'git@github.com: Permission denied (publickey).']
  not_shown_at:
    - [./run.sh, 'bash: ./run.sh: Permission denied']
    - [python a.py, 'PermissionError: [Errno 13] Permission denied: ''/etc/app.conf''']
- title: Settings need the URL
  text: 'KeyError: ''DATABASE_URL'' at start: copy .env.example to .env.'
  shown_at:
    - [python a.py, 'KeyError: ''DATABASE_URL''']
  not_shown_at:
    - [python a.py, 'KeyError: ''user_id''']
    - [python a.py, 'KeyError: ''REDIS_URL''']
- title: NumPy 2 dropped aliases
  text: 'AttributeError: module ''numpy'' has no attribute ''float''. Use float.'
  shown_at:
    - [python a.py, 'AttributeError: module ''numpy'' has no attribute ''float''.']
  not_shown_at:
    - [python a.py, 'AttributeError: module ''os'' has no attribute ''getuid''']
    - [python a.py, 'AttributeError: ''NoneType'' object has no attribute ''get''']
- title: Large builds run out of heap
  text: They die with JavaScript heap out of memory. Raise max-old-space-size.
  shown_at:
    - [./build.sh, 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory']
- title: Start colima first
  text: Otherwise you get "Cannot connect to the Docker daemon".
  shown_at:
    - [./up.sh, 'Cannot connect to the Docker daemon at unix:///Users/k/.docker/run/docker.sock. Is the docker daemon running?']
- title: The JDK is too old
  text: UnsupportedClassVersionError means that the jar needs Java 17.
  shown_at:
    - [./run.sh, 'java.lang.UnsupportedClassVersionError: com/acme/Main has been compiled by a more recent version']
- title: boto3 NoRegionError in Docker
  text: A container has no ~/.aws/config. Set AWS_DEFAULT_REGION.
  shown_at:
    - [python a.py, 'botocore.exceptions.NoRegionError: You must specify a region.']
  not_shown_at:
    - [python a.py, 'botocore.exceptions.NoCredentialsError: Unable to locate credentials']
- title: chalk 5 is ESM only
  text: You get ERR_REQUIRE_ESM. Pin chalk@4.
  shown_at:
    - [node a.js, 'Error [ERR_REQUIRE_ESM]: require() of ES Module /app/index.js from /app/a.js not supported.']
- title: FileNotFoundError for the fixtures
  text: Run pytest from the root.
  shown_at: []
  not_shown_at:
    - [python b.py, "FileNotFoundError: [Errno 2] No such file or directory: 'out'"]
- title: The CPU build of torch has no CUDA
  text: 'It raises `AssertionError: Torch not compiled with CUDA enabled`. Pass device="cpu", or install the CUDA build.'
  shown_at:
    - [python t.py, 'AssertionError: Torch not compiled with CUDA enabled']
  not_shown_at:
    - [python t.py, 'AssertionError: the totals differ']
- title: 'ReferenceError: __dirname is not defined in ES module scope'
  text: Use import.meta.dirname.
  shown_at:
    - [node a.mjs, 'ReferenceError: __dirname is not defined in ES module scope']
  not_shown_at:
    - [node a.mjs, 'ReferenceError: total is not defined']
- title: NoBrokersAvailable in the integration tests
  text: The broker takes 20 s to start. Wait for its port first.
  shown_at:
    - [pytest, 'kafka.errors.NoBrokersAvailable: NoBrokersAvailable']
    - [python p.py, 'kafka.errors.NoBrokersAvailable']
- title: Scripts that import models
  text: Call django.setup() first, or you get AppRegistryNotReady.
  shown_at:
    - [python s.py, "django.core.exceptions.AppRegistryNotReady: Apps aren't loaded yet."]
- title: A new crate cannot use tokio
  text: 'The build says "error[E0432]: unresolved import `tokio`". Add tokio with workspace = true.'
  shown_at:
    - [cargo build, 'error[E0432]: unresolved import `tokio`']
  not_shown_at:
    - [cargo build, 'error[E0432]: unresolved import `serde`']
- title: Orders have no customer_id
  text: 'Queries fail with "no such column: customer_id". It is called client_ref.'
  shown_at:
    - [python q.py, 'sqlite3.OperationalError: no such column: customer_id']
  not_shown_at:
    - [python q.py, 'sqlite3.OperationalError: no such column: nope']
- title: Cargo's configuration names a linker that is not installed
  text: 'The build ends with "error: linker `clang-17` not found". Install it, or take it out of .cargo/config.toml.'
  shown_at:
    - [cargo build, 'error: linker `x86_64-linux-musl-gcc` not found']
- title: MySQL runs out of connections in parallel tests
  text: '"ERROR 1040 (HY000): Too many connections". Run at most four workers.'
  shown_at:
    - [mysql shop, 'ERROR 1040 (HY000): Too many connections']
- title: The toolchain is older than the module asks for
  text: '`go: go.mod requires go >= 1.27 (running go 1.26; GOTOOLCHAIN=local)`. Set GOTOOLCHAIN=auto.'
  shown_at:
    - [go build, 'go: go.mod requires go >= 1.30.2']
- title: POST /refunds needs an Idempotency-Key
  text: Without that header it answers "HTTP 422 Unprocessable Entity", and says no more.
  shown_at:
    - [curl -s http://localhost/v1/refunds, 'HTTP 422: Unprocessable Entity']
  not_shown_at:
    - [curl -s http://localhost/v1/invoices, 'HTTP 422: Unprocessable Entity']
- title: Pas de dépôt dans l'image
  text: git répond « ni ceci ni aucun de ses répertoires parents n'est un dépôt git ». Montez le dossier.
  shown_at:
    - [git status, "fatal : ni ceci ni aucun de ses répertoires parents n'est un dépôt git : .git"]
- title: ディスクがいっぱいのとき
  text: 「デバイスに空き領域がありません」と出たら、古いキャッシュを消す。
  shown_at:
    - [cp a b, "cp: 'b' の書き込みエラー: デバイスに空き領域がありません"]
  not_shown_at:
    - [cp a b, "cp: 'a' を stat できません: そのようなファイルやディレクトリはありません"]
- title: 合并模板仓库
  text: 出现“拒绝合并无关的历史”时，加上 --allow-unrelated-histories。
  shown_at:
    - [git merge main, 致命错误：拒绝合并无关的历史]
