"""Processes that share a SQLite hive, mistreat its files, and get killed. Usage: stress.py FOLDER SEED

Each line that it prints is the id of an acknowledged lesson. Anything on stderr is a fault.
"""

import logging
import os
import random
import sqlite3
import sys
import threading
import time
import uuid
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path

from bhived_server.storage.database import Database
from hive_support import Agent

KILLS = 12
FOLDER = Path(sys.argv[1])
URL = f"sqlite:///{FOLDER}/hive.db"
PROCESSES = get_context("fork")
OTHER_PROGRAMS = (
    "SELECT count(*) FROM hive_lessons",
    "PRAGMA wal_checkpoint(PASSIVE)",
    "PRAGMA wal_checkpoint(TRUNCATE)",
    "UPDATE hive_lessons SET times_retrieved = times_retrieved + 1 WHERE number < 20",
)


def read_every_file():
    while True:
        for path in FOLDER.rglob("*"):
            with suppress(OSError), path.open("rb") as file:
                file.read(4096)
        time.sleep(0.001)


def writer(chance):
    threading.Thread(target=read_every_file, daemon=True).start()
    while True:
        with Agent.embedded(URL) as agent:
            for _ in range(chance.randrange(1, 30)):
                word = uuid.uuid4().hex
                lesson_id = agent.add(f"{word} {'-' * chance.randrange(15_000)}")
                os.write(1, f"{lesson_id}\n".encode())
                progress.release()
                if chance.random() < 0.2:
                    assert agent.read(lesson_id)["text"].startswith(word)


def reader(chance):
    threading.Thread(target=read_every_file, daemon=True).start()
    with closing(Database(URL, create=True)) as database:
        while True:
            with database.snapshot() as connection:
                count = connection.exec_driver_sql("SELECT count(*) FROM hive_lessons").scalar_one()
                time.sleep(chance.random() / 50)
                assert connection.exec_driver_sql("SELECT count(text) FROM hive_lessons").scalar_one() == count
            time.sleep(chance.random() / 50)


def other_program(chance):
    while True:
        with closing(sqlite3.connect(FOLDER / "hive.db", timeout=0, isolation_level=None)) as connection:
            try:
                connection.execute(chance.choice(OTHER_PROGRAMS)).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
        time.sleep(chance.random() / 20)


def start(role):
    process = PROCESSES.Process(target=role, args=[random.Random(chance.random())], daemon=True)
    process.start()
    return process


logging.disable(logging.WARNING)
chance = random.Random(int(sys.argv[2]))
progress = PROCESSES.Semaphore(0)
Agent.embedded(URL).close()
# Odd seeds have no other program, whose checkpoints would leave none for the hive to do.
roles = [writer, writer, writer, reader, *[other_program][int(sys.argv[2]) % 2 :]]
running = list(map(start, roles))
for _ in range(KILLS):
    for _ in range(chance.randrange(1, 30)):
        assert progress.acquire(timeout=60)
    victim = chance.randrange(len(roles))
    running[victim].kill()
    running[victim].join()
    running[victim] = start(roles[victim])
for process in running:
    process.kill()
