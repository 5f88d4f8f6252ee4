"""The normative texts and schemas, and the little code that reads them."""
