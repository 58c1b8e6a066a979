"""Images in a Cohere request. They are spelled as in Chat Completions, and it takes no other file."""

from dataclasses import replace

from translators.dialects.openai_chat import media as chat

MEDIA = replace(chat.MEDIA, write=chat.write_image)
