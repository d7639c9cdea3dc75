"""The types of form fields that several pages have."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

BLANK_IS_NONE = BeforeValidator(lambda given: None if given == "" else given)
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Points = Annotated[float, Field(gt=0, le=1000)]
Minutes = Annotated[Points | None, BLANK_IS_NONE]
