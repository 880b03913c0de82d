"""An OpenAI-compatible chat endpoint as a model. `openai` is imported on the first request."""
