"""Files that ship with the app: weights, example songs, forms and icons."""

from pathlib import Path

RESOURCES = Path(__file__).parent
