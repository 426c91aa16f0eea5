"""The served adapter: a Starlette application, run by uvicorn. An embedded hive imports none of this."""
