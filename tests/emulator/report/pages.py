"""Makes the HTML report of showcase.cu, and reads pages."""

from html.parser import HTMLParser
from pathlib import Path

import support

SHOWCASE = Path(__file__).with_name("showcase.cu")


def make_page(test):
    page = support.scratch(test) / "report.html"
    support.emulate(support.compile_cuda(SHOWCASE), options=["--html", page], status=3)
    return page


class Elements(HTMLParser):
    """Each element of a page, as its tag, its attributes and the text that it begins with."""

    def __init__(self, html):
        super().__init__()
        self.all = []
        self.open = None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.open = {"tag": tag, "text": "", **dict(attrs)}
        self.all.append(self.open)

    def handle_endtag(self, tag):
        self.open = None

    def handle_data(self, data):
        if self.open:
            self.open["text"] += data

    def having(self, key, value):
        return [element for element in self.all if element.get(key) == value]

    def source(self):
        return [element["text"] for element in self.having("class", "code")]
