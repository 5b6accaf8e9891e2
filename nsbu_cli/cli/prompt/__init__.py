"""The interactive prompt of `nsbu play`."""
