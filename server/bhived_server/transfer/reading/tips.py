"""Splits a list of separate tips, so that each is found and shown by itself. The steps of one job stay together."""

import re
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from statistics import median

from bhived_server.transfer.reading.outline import Topic, blocks, plain

_FOR_AGENTS = re.compile(r"(?:claude|agents?|gemini|conventions|memory|.*instructions)(?:\.local)?", re.IGNORECASE)
_NAMES_A_COLLECTION = re.compile(
    r"\b(?:tips|tricks|hints|gotchas|pitfalls|quirks|lessons|learnings|faq"
    r"|(?:known|common) (?:issues|errors|problems))\b"
)
_HAS_ITS_OWN_OCCASION = re.compile(r"^\W*(?:if|when)\b|\b(?:fails?|errors?|says|means|complains)\b|Error\b", re.I)
_ANNOUNCES_STEPS = re.compile(r"\b(?:steps?|procedure|checklist|in (?:this )?order|how to)\b")
_GOES_ON = re.compile(
    r"\W*(?:\[.\]|first,|(?:then|next|after(?:wards| that)|finally|otherwise|step \d)[,:. ](?!js))", re.I
)
_FEWEST_WORDS = 6
_LONGEST_CONTEXT = 600


def is_for_agents(file: PurePosixPath) -> bool:
    return bool(_FOR_AGENTS.fullmatch(file.stem))


def split_tips(topic: Topic, file: PurePosixPath) -> list[Topic]:
    """Each tip keeps what leads into its list and what closes the topic, since either may limit it."""
    if len(re.findall(r"^ {0,3}[-*+]\s", topic.text, re.MULTILINE)) < 2:
        return [topic]
    found = blocks(topic.text)
    if any(token and token.type == "heading_open" for token, _ in found):  # It is one problem, with its parts.
        return [topic]
    lists, closing = [], ""  # Each list after its lead-in, and the text since the last.
    for is_list, run in groupby(found, lambda block: bool(block[0] and block[0].type == "list_item_open")):
        texts = [text for _, text in run]
        lists += [(closing, texts)] if is_list else []
        closing = "" if is_list else "".join(texts)
    names = " ".join([re.sub(r"[\W_]", " ", file.stem), *topic.headings]).lower()
    is_collection = is_for_agents(file) or bool(_NAMES_A_COLLECTION.search(names))

    tips, rest = [], ""
    for lead_in, items in lists:
        is_brief = len(lead_in + closing) <= _LONGEST_CONTEXT
        if not (_are_tips(items, f"{topic.headings[-1:]} {lead_in}", is_collection) and (is_brief or is_collection)):
            rest += lead_in + "".join(items)
            continue
        rest += "" if is_brief else lead_in
        before, after = (lead_in, closing) if is_brief else (lead_in.strip().rpartition("\n\n")[2], "")
        for item in items:
            text = "\n\n".join(filter(None, (before.strip(), item.rstrip(), after.strip())))
            tips.append(replace(topic, text=text, tip=plain(item.strip()[1:].partition("\n\n")[0][:300]) or item[:100]))
    rest += closing if rest or len(closing) > _LONGEST_CONTEXT else ""
    if not tips:
        return [topic]
    return [replace(topic, text=rest.strip("\n").rstrip()), *tips] if rest.strip() else tips


def _are_tips(items: list[str], introduction: str, is_collection: bool) -> bool:
    if len(items) < 2 or _ANNOUNCES_STEPS.search(introduction.lower()) or any(map(_GOES_ON.match, items)):
        return False
    if is_collection:
        return median(len(item.split()) - 1 for item in items) >= _FEWEST_WORDS
    return len(items) > 2 and 3 * sum(bool(_HAS_ITS_OWN_OCCASION.search(item)) for item in items) >= 2 * len(items)
