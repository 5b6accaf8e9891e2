"""A minimal Typer, Pydantic and Rich program: the baseline for the speed ratios."""

import typer
from pydantic import BaseModel
from rich.console import Console
from rich.panel import Panel

app = typer.Typer()


class Character(BaseModel):
    name: str
    tokens: int
    dice: dict[str, int]


@app.command()
def roll(check: str, dc: int = 0) -> None:
    hero = Character.model_validate_json('{"name": "Vic", "tokens": 4, "dice": {"dex": 4}}')
    Console().print(Panel(f"{hero.name} rolls {check} against {dc}"))


@app.command()
def rest() -> None:
    """With two commands Typer builds a group, as it does for nsbu."""


if __name__ == "__main__":
    app()
