"""A stand-in for a browser: it keeps cookies, and sends the forms that a page really has."""

from html.parser import HTMLParser

import httpx

from bhived_server.console.application import COOKIE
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

    def form(self, action):
        """The fields of the first form with this action."""
        return next(fields for path, fields in self.forms if path.partition("#")[0].endswith(f"/{action}"))

    def links(self):
        return [attributes["href"] for tag, attributes in self.tags if tag == "a"]


class Visitor(httpx.Client):
    def __init__(self, console_url):
        super().__init__(base_url=console_url, follow_redirects=True, trust_env=False, verify=False, timeout=60)

    def open(self, page="", /, **fields):
        return Page(self.get(page, params=fields or None))

    def submit(self, page, action, **typed):
        return Page(self.post(action, data=page.form(action) | typed))

    def send_form(self, action, **fields):
        """With a valid token, whether or not any page offers this form."""
        return Page(self.post(action, data={"form_token": form_token(self.cookies[COOKIE]), **fields}))

    def sign_in(self, key):
        return self.submit(self.open("sign-in"), "sign-in", key=key)
