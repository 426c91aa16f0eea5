    status: {type: string, description: "ok, error or, for a change that may have been made, unknown."}
