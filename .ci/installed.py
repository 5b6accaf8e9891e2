"""Roll and serve with the nsbu that is installed beside this Python."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx

nsbu = Path(sys.executable).with_name("nsbu")
subprocess.run([nsbu, "roll", "dex", "--dc", "15"], check=True)
subprocess.run([nsbu, "effects", "--rules", "classic"], check=True, stdout=subprocess.DEVNULL)
with subprocess.Popen([nsbu, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
    try:
        links = json.loads(server.stdout.readline())
        for url in map(httpx.URL, (links["url"], links["stage_url"])):
            page = httpx.get(url, trust_env=False).raise_for_status().text
            parts = re.findall(r'(?:src|href)="([^"]+)"', page)
            for part in parts:
                httpx.get(url.join(part), trust_env=False).raise_for_status()
            print(f"Served {url.path} with {', '.join(parts)}")
    finally:
        server.kill()
