from bhived import BhivedClient
from support import TITLE, searches

FOLLOW_UP = "Does the Dockerfile matter for this?"


def queries(hive):
    return [body["query"] for body in searches(hive)]


def correct_the_lesson(hive):
    with BhivedClient() as client:
        client.archive(next(each["id"] for each in hive.lessons() if each["title"] == TITLE))
    hive.add(TITLE, "boto3 raises NoRegionError inside Lambda unless AWS_REGION is set.")
