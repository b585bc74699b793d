"""The Digits tab: pages, a drawing pad, and the model that reads both."""
