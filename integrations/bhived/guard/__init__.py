"""Finds credentials and personal details in text, so that they never leave the process.

The guard runs on every query. So each pattern waits behind a cheap literal check, is compiled on first
use, and takes linear time: it either looks a bounded distance ahead or consumes what it has looked at.
Groups are made atomic with (?>...), because Python before 3.11.5 mismatches a possessive group, (...)++.
"""

from bhived.guard._credentials import add_pattern, find_credential, mask_credentials
from bhived.guard._personal import replace_personal_details

__all__ = ["add_pattern", "find_credential", "mask_credentials", "replace_personal_details"]
