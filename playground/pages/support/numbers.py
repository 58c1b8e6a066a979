"""Form fields that read numbers as people write them. What could mean two things is refused."""

import re
from typing import Any

from django import forms

_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’_\s])\d{3}(?:\1\d{3})*")


class WholeNumberField(forms.IntegerField):
    def to_python(self, value: Any) -> int | None:
        text = str(value or "").strip()
        return super().to_python(re.sub(r"\D", "", text) if _IN_THOUSANDS.fullmatch(text) else text)


class FractionField(forms.FloatField):
    """For values far below a thousand, in which a comma can only be a decimal mark."""

    def to_python(self, value: Any) -> Any:
        return super().to_python(str(value or "").strip().replace(",", "."))
