"""How people write yes and no, in lower case and without spaces."""

YES, NO = ("yes", "true", "y", "1", "是"), ("no", "false", "n", "0", "否")
# What they put under "excluded", "absent" or "withdrawn" to say that there is no reason.
NO_REASON = {
    *NO,
    "none",
    "nil",
    "notexcluded",
    "notwithdrawn",
    "notabsent",
    "present",
    "attended",
    "出席",
    "無",
    "无",
    "沒有",
    "nein",
    "non",
}
