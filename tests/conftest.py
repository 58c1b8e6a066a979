pytest_plugins = [
    "tests.support.browser",
    "tests.support.engine",
    "tests.support.provider",
    # A plugin must come before those that import it.
    "tests.support.services",
    "tests.support.server",
    "tests.support.sessions",
    "tests.support.accounts",
    "tests.support.cluster",
    "tests.support.tainted",
]
