"""Made-up credentials. They are put together here, so that no scanner takes the file for a leak."""

from translators.redaction import Redaction

NOISE = "Zq81xTvB40pLmW73cYdK92hRnE65uJf2Ns83GwA1"
PASSWORD = "Tr0ub4dor-and-3"
PEM_LINES = f"MIIEvQ{NOISE}+/\n{NOISE[::-1]}\nAb=="
PEM = f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{PEM_LINES}\n-----END RSA PRIVATE KEY-----"
PREFIXES = (
    "sk- sk-proj- sk-ant-api03- sk-or-v1- xai- gsk_ csk- pplx- nvapi- fw_ r8_ hf_ AIza ya29. GOCSPX- ghp_ gho_ ghs_"
    " github_pat_ glpat- xoxb- sk_live_ rk_live_ whsec_ npm_ pypi-Ag dckr_pat_ shpat_ hvs."
)
TOKENS = [
    *(prefix + NOISE for prefix in PREFIXES.split()),
    "sk-bf-3f2a9c1e-77b4-4d0e-9a51-c08e6b2d41f7",
    "AKIA" + NOISE[:16].upper(),
    "ABSK" + NOISE * 2,
    f"SG.{NOISE[:22]}.{NOISE}",
    f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}",
]


def pieces(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def redacted(text):
    return Redaction().text(text, "the text")
