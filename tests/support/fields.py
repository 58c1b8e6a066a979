"""Posts edits as the page's script does."""


def edit(**fields):
    """Each field is `(was, text)`, or `(was, text, earlier)`. Write `__` for a `-` in its name."""
    data = {"edit": []}
    for key, (was, text, *earlier) in fields.items():
        name = key.replace("__", "-")
        data["edit"].append(name)
        data |= {name: text, f"was:{name}": was} | {f"earlier:{name}": each for each in earlier}
    return data


def states_in(response):
    return {name: outcome["state"] for name, outcome in response.json()["fields"].items()}
