pytest_plugins = [
    "tests.support.browser",
    "tests.support.engine",
    "tests.support.provider",
    "tests.support.server",
    "tests.support.sessions",
]
