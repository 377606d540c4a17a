"""Render a request as each provider bills it.

No provider publishes its layout. These rules give the tokens of recorded bills, which
`make accuracy` measures, so the text may not be the provider's real prompt.
"""
