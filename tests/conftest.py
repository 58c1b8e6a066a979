pytest_plugins = [
    "tests.support.browser",
    "tests.support.engine",
    "tests.support.provider",
    "tests.support.server",
    "tests.support.sessions",
    # Last, because it imports from the others.
    "tests.support.accounts",
]
