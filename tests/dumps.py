"""Small MediaWiki dumps for tests."""

from xml.sax.saxutils import escape

HEADER = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
HEADER += "<siteinfo><base>https://zh.wikipedia.org/wiki/Main</base></siteinfo>\n"


def page_xml(number, title, text):
    namespace = 14 if title.startswith("Category:") else 10 if title.startswith("Template:") else 0
    revision = f"<revision><id>{number + 100}</id><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>{revision}</page>\n"


def dump_xml(pages):
    return HEADER + "".join(page_xml(at, *page) for at, page in enumerate(pages.items(), 1)) + "</mediawiki>\n"
