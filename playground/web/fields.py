from playground.base.fields import ValueField

__all__ = ["ValueField"]
