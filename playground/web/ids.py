from playground.base.ids import new_id

__all__ = ["new_id"]
