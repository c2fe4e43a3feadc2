"""From a resolved program to typed terms at one size: functions, lists, overloading and type errors."""
