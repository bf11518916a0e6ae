"""The commands' side of grammars over dependency trees."""
