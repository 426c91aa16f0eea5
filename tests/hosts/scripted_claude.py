"""Stands for `claude` in the docs: the real Claude Code, whose scripted model gets `make test` to pass."""

import os
import subprocess
import sys

import host_programs
from model_mock import ModelMock

with ModelMock(["make test", "cat Makefile", "make migrate", "make test"]) as model:
    command, variables = host_programs.claude(None, model.url)
    sys.exit(subprocess.run([command[0], *sys.argv[1:]], env=os.environ | variables, input="").returncode)
