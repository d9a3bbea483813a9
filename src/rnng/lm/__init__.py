"""The language-model seam, and the models behind it."""
