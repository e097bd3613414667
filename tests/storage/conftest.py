import pytest

from raterboard.storage.review_file import review_bytes


@pytest.fixture
def saved(tmp_path):
    """Writes a review, and gives its path."""

    def save(review):
        (path := tmp_path / "sitting.raterboard").write_bytes(review_bytes(review))
        return path

    return save
