"""Roll and serve with the nsbu that is installed beside this Python."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx

PART = re.compile(r'(?:src=|href=|from |import )"((?!data:)[^"]+\.\w+)"')


def fetch_with_parts(url: httpx.URL, fetched: set[httpx.URL]) -> set[httpx.URL]:
    """A page, and every style sheet and module that it leads to."""
    fetched.add(url)
    text = httpx.get(url, trust_env=False).raise_for_status().text
    for part in map(url.join, PART.findall(text)):
        if part not in fetched:
            fetch_with_parts(part, fetched)
    return fetched


nsbu = Path(sys.executable).with_name("nsbu")
subprocess.run([nsbu, "roll", "dex", "--dc", "15"], check=True)
subprocess.run([nsbu, "effects", "--rules", "classic"], check=True, stdout=subprocess.DEVNULL)
subprocess.run([nsbu, "book"], check=True, stdout=subprocess.DEVNULL)
with subprocess.Popen([nsbu, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
    try:
        links = json.loads(server.stdout.readline())
        for url in map(httpx.URL, (links["url"], links["stage_url"])):
            print(f"Served {url.path} in {len(fetch_with_parts(url, set()))} files")
    finally:
        server.kill()
