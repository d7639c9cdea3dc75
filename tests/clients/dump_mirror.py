"""A mirror's replies, made from a dict of paths and contents."""

import hashlib

EXPORTS = "/other/mediawiki_content_current/zhwiki/"
NAME = "zhwiki-2026-01-01-p1p9.xml.bz2"
DATA = bytes(range(256)) * 4


def export(files, date="2026-01-01"):
    folder = f"{EXPORTS}{date}/xml/bzip2/"
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    return {folder + name: data for name, data in (files | {"SHA256SUMS": sums.encode()}).items()}


def mirror(site, tamper=lambda request, response: response):
    """`tamper` may change the response to each GET of a dump file."""

    def reply(request):
        if request.path not in site:
            names = {path.removeprefix(request.path).split("/")[0] for path in site if path.startswith(request.path)}
            return 200 if names else 404, {}, "".join(f'<a href="{name}/">' for name in sorted(names)).encode()
        data = site[request.path]
        response = 200, {}, data
        if wanted := request.headers["Range"]:
            start = int(wanted.removeprefix("bytes=").removesuffix("-"))
            span = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
            response = (206, span, data[start:]) if start < len(data) else (416, {}, b"")
        return tamper(request, response) if is_fetch(request) else response

    return reply


def is_fetch(request):
    return request.method == "GET" and request.path.endswith(".bz2")


def ranges(server):
    return [request.headers["Range"] for request in server.requests if is_fetch(request)]
