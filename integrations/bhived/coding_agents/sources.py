"""All of a person's lessons at once: the repository's, the private hive's, and those of the hive that they joined."""

from importlib.util import find_spec
from pathlib import Path

from bhived import BhivedClient, BhivedConfig
from bhived._client.operations import Operations
from bhived._client.projects import Place

from .choice import Choice


def with_every_source(client: BhivedClient, choice: Choice, *, creates_private_hive: bool = False) -> BhivedClient:
    """`client` is for the hive that writes go to. The one returned is in the choice's project, and reads them all."""
    operations, path = client.operations, Path(choice.private_url.removeprefix("sqlite:///"))
    if choice.url == choice.private_url:
        operations = operations.labelled("private")
    elif has_server_extra() and (path.exists() or creates_private_hive):
        private = Operations(BhivedConfig(api_url=choice.private_url), None, operations.user_agent)
        operations = operations.beside("private", private)
    return BhivedClient.around(operations.within(Place.of(choice.project)))


def has_server_extra() -> bool:
    """Without it there is no private hive, and so nothing is learned."""
    return find_spec("tantivy") is not None
