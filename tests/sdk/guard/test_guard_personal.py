import pytest

from bhived.guard import replace_personal_details

DETAILS = {
    "e-mail address": {
        "Ask jane.doe+ci@acme.io.": "Ask <email>.",
        "'Jane@Acme.CO.UK'": "'<email>'",
        "o'brien@acme.ie, josé@acme.es": "<email>, <email>",
        "请联系jane@acme.cn谢谢": "请联系<email>谢谢",
        "to:\\njane@acme.io": "to:\\n<email>",
        "https://acme.io/?to=jane%40acme.io&a=1": "https://acme.io/?to=<email>&a=1",
        "https://acme.io/users/jane@acme.io": "https://acme.io/users/<email>",
        "https://acme.io\njane@acme.io": "https://acme.io\n<email>",
        "mailto:jane@acme.engineering": "mailto:<email>",
    },
    "private host": {
        "db.prod.internal refused it": "<host> refused it",
        "postgres://app:<redacted>@billing.internal:5432/x": "postgres://app:<redacted>@<host>:5432/x",
        "git@gitlab.acme.corp:team/app.git": "git@<host>:team/app.git",
        "http://orders.shop.svc.cluster.local/health": "http://<host>/health",
        "ip-10-0-3-7.ec2.internal": "<host>",
        "on Janes-MacBook-Pro.local.": "on <host>.",
        "fileserver.local and orders.shop.svc": "<host> and <host>",
        "ping tulip.local": "ping <host>",
        "host='tulip.home'": "host='<host>'",
        "see wiki.corp.acme.com": "see <host>",
        "DC01.ACME.LOCAL": "<host>",
        "连接nas.lan失败": "连接<host>失败",
        "shop.c9akciq32.eu-west-1.rds.amazonaws.com": "<host>",
    },
    "private address": {
        "connect to 10.2.3.4:5432": "connect to <ip>:5432",
        "('192.168.1.20', 80), 172.31.0.9.": "('<ip>', 80), <ip>.",
        "inet 100.101.7.8/32": "inet <ip>/32",
        "10.0.0.5-10.0.0.9": "<ip>-<ip>",
        "worker-10.1.1.7 in fd12:3456:789a:1::/64": "worker-<ip> in <ip>/64",
        "hosts\n10.1.1.7\n10.1.1.8": "hosts\n<ip>\n<ip>",
        "hosts:\\n10.1.1.7": "hosts:\\n<ip>",
        "server_url=http://10.1.1.7/v1": "server_url=http://<ip>/v1",
        "http://[fd12:3456:789a::1]:80": "http://[<ip>]:80",
        "fe80::1c2b:3aff:fe4d:5e6f%en0": "<ip>%en0",
    },
    "user name": {
        'File "/home/jane/app/main.py"': 'File "/home/<user>/app/main.py"',
        "$ pwd\n/home/jane": "$ pwd\n/home/<user>",
        "cd /Users/jane.doe.": "cd /Users/<user>.",
        "PATH=/bin:/home/jane/bin": "PATH=/bin:/home/<user>/bin",
        "file:///Users/jane/a": "file:///Users/<user>/a",
        "gcc -I/home/jane/include": "gcc -I/home/<user>/include",
        "/mnt/c/Users/Jane Doe/a": "/mnt/c/Users/<user>/a",
        r"C:\Users\nancy\a.py": r"C:\Users\<user>\a.py",
        r"c:\users\Jane Doe\a.py": r"c:\users\<user>\a.py",
        r'"C:\\Users\\张伟\\a.py"': r'"C:\\Users\\<user>\\a.py"',
        r'"\/home\/jane\/a"': r'"\/home\/<user>\/a"',
        r"in\n/home/jane\nnext": r"in\n/home/<user>\nnext",
        "路径/home/jane/a": "路径/home/<user>/a",
    },
}


@pytest.mark.parametrize(
    ("kind", "text", "expected"), [(kind, *case) for kind in DETAILS for case in DETAILS[kind].items()]
)
def test_a_detail_becomes_a_placeholder(kind, text, expected):
    assert replace_personal_details(text) == (expected, (kind,))


def test_each_kind_is_listed_once():
    text = "jane@acme.io and joe@acme.io use 10.1.2.3"
    assert replace_personal_details(text)[1] == ("e-mail address", "private address")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "user@example.com, a@mail.example.org, b@shop.test, git@github.com:acme/app.git",
        "pkg@1.2.3 @scope/pkg@latest icon@2x.png actions/checkout@v4 getty@tty1.service",
        "y = x@self.weight + a@b.T; aes256-gcm@openssh.com",
        "@app.route and +@pytest.fixture",
        "https://app:<redacted>@db.acme.io/shop",
        "127.0.0.1 0.0.0.0 8.8.8.8 192.0.2.1 ::1 2001:db8::1 169.254.169.254",
        "10.0.0.0/8 192.168.0.0/16 fc00::/7 fe80::/10",
        "version 10.2.0.4, Windows 10.0.19041.1, curand==10.3.2.106, v10.1.2.3, lib-10.1.2.3.jar",
        "Chrome/10.0.1.2 1.10.0.0.1 10.0.300.1",
        "threading.local, threading.local(), asgiref.local, werkzeug.local.LocalProxy, Path.home()",
        "settings.local.json .env.local docker-compose.local.yml /etc/rc.local name = self.internal",
        "com.foo.internal.Bar, package com.foo.internal; jdk.internal; from acme.internal import x",
        "host.docker.internal:8080 metadata.google.internal localhost.localdomain",
        "/home/user/app /home/$USER /Users/<name>/ /home/runner/work /Users/Shared",
        r"C:\Users\%USERNAME%\a C:\Users\Public",
        "https://acme.io/home/news src/home/index.ts GET /api/Users/jane",
        "std::fdab::new 12:30:45 fd:00:1a:2b:3c:4d",
    ],
)
def test_documentation_values_and_code_stay(text):
    assert replace_personal_details(text) == (text, ())
