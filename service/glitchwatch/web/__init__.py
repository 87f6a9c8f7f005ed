"""The web UI."""

from flask import Blueprint

pages = Blueprint("web", __name__)
