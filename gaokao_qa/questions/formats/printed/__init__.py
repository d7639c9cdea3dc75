"""Printed pages, from a PDF or a photo: the pieces on each page, put in reading order."""
