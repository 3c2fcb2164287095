"""Turn a built page back into plain Markdown, which Colab and VS Code can show.

The HTML is the source because there the computed numbers, the links and the
exercises' numbers are already filled in.
"""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

# Lines that stand for a code cell, and for the two ends of a folded box.
CELL, FOLD, UNFOLD = "@@CELL", "@@FOLD", "@@UNFOLD"
MARK = re.compile(rf"^\s*({CELL}|{FOLD}|{UNFOLD}) ?(.*)$", re.MULTILINE)
CELL_CLASS = "cell-number-"


class Converter(MarkdownConverter):
    """Knows Sphinx's markup. `address` is the page's own, if it has one."""

    def __init__(self, address: str) -> None:
        super().__init__(heading_style="atx", bullets="-")
        self.address = address

    def escape(self, text: str, parent_tags: Any) -> str:
        text = super().escape(text, parent_tags)
        return text.replace("$", r"\$").replace("<", "&lt;")

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        el["href"] = urljoin(self.address, str(el.get("href", "")))
        if not urlsplit(str(el["href"])).scheme:
            return text  # a notebook on its own has no neighbours to link to
        return super().convert_a(el, text, parent_tags)

    def convert_span(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"${tex(el)}$" if "math" in classes(el) else text

    def convert_dt(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"\n\n{text.strip()}\n\n"

    def convert_div(self, el: Tag, text: str, parent_tags: Any) -> str:
        names = classes(el)
        if "math" in names:
            return f"\n\n$$\n{tex(el)}\n$$\n\n"
        if "admonition" not in names:
            return super().convert_div(el, text, parent_tags)
        title, _, body = text.strip().partition("\n\n")
        if "dropdown" in names:
            return f"\n\n{FOLD} {title}\n\n{body}\n\n{UNFOLD}\n\n"
        box = f"**{title}**\n\n{body}"
        if not MARK.search(box):
            box = "\n".join(f"> {line}".rstrip() for line in box.splitlines())
        return f"\n\n{box}\n\n"


def classes(el: Tag) -> list[str]:
    return el.get_attribute_list("class")


def tex(el: Tag) -> str:
    """The formula without MathJax's delimiters, which are two characters each."""
    return el.get_text().strip()[2:-2].strip()


def to_markdown(body: str, address: str) -> str:
    """Convert a page. Each code cell becomes a mark, followed by its caption."""
    soup = BeautifulSoup(body, "html.parser")
    for extra in soup.select("script, style, a.headerlink, span.eqno"):
        extra.decompose()
    for title in soup.select("p.admonition-title"):
        title.string = " ".join(title.get_text().split())
    for cell in soup.select(f'div[class*="{CELL_CLASS}"]'):
        [name] = [name for name in classes(cell) if name.startswith(CELL_CLASS)]
        mark = soup.new_tag("p", string=f"{CELL} {name.removeprefix(CELL_CLASS)}")
        cell.replace_with(mark, *cell.select("figcaption"))
    return Converter(address).convert_soup(soup)
