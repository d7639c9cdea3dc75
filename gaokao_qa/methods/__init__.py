"""The answering methods, each of which joins the stages in its own way."""
