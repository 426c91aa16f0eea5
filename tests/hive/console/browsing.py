"""A stand-in for a browser: it keeps cookies, and sends the forms that a page really has."""

import html
import re
from html.parser import HTMLParser

import httpx

from bhived_server.console.forms import form_token


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.url = response, response.status_code, response.url
        self.tags, self.forms, self.text, self._textarea = [], [], "", None
        self.feed(response.text)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        self.text += " " * (tag == "span" and attributes.get("class") != "mark")
        if tag == "form":
            self.forms.append((attributes["action"], {}))
        elif tag == "textarea":
            self._textarea = attributes["name"]
        elif tag == "input" and (attributes.get("type") not in ("radio", "checkbox") or "checked" in attributes):
            self.forms[-1][1][attributes["name"]] = attributes.get("value", "")

    def handle_data(self, data):
        self.text += data
        if self._textarea:
            self.forms[-1][1][self._textarea] = data.removeprefix("\n").replace("\n", "\r\n")
            self._textarea = None

    def form(self, action, number=0):
        """The fields of a form with this action."""
        return [fields for path, fields in self.forms if path.partition("#")[0].endswith(f"/{action}")][number]

    def part(self, start, end):
        """The text between two pieces of its HTML."""
        return html.unescape(re.sub("<[^>]*>", "", self.response.text.partition(start)[2].partition(end)[0]))

    @property
    def notice(self):
        return self.part('class="notice good" role="status">', "</p>")

    def links(self):
        return [attributes["href"] for tag, attributes in self.tags if tag == "a"]


class Visitor(httpx.Client):
    def __init__(self, console_url):
        super().__init__(base_url=console_url, follow_redirects=True, trust_env=False, verify=False, timeout=60)

    @property
    def cookie(self):
        (value,) = (each.value for each in self.cookies.jar if not each.name.endswith("notice"))
        return value

    def open(self, page="", /, **fields):
        return Page(self.get(page, params=fields or None))

    def submit(self, page, action, **typed):
        return Page(self.post(action, data=page.form(action) | typed))

    def send_form(self, action, **fields):
        """With a valid token, whether or not any page offers this form."""
        return Page(self.post(action, data={"form_token": form_token(self.cookie), **fields}))

    def follow(self, link):
        return Page(self.get(self.base_url.join(link)))

    def sign_in(self, key):
        return self.submit(self.open("sign-in"), "sign-in", key=key)
