# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What the tests share. Nothing here uses the product's own code."""
