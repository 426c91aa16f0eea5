import pytest


@pytest.fixture
def admin(agent):
    """The admin of Ana's and Ben's team."""
    return agent(role="admin", name="Admin")


@pytest.fixture
def reviewed(admin):
    """Makes that team require review, and returns its admin."""
    admin.patch("/v1/team", json={"require_review": True}).raise_for_status()
    return admin
