"""Wikitext to plain text, in time linear in the page's length."""

from index_build.wikitext.render import Rendered, render

__all__ = ["Rendered", "render"]
