    status: {type: string, description: "saved, duplicate, unknown or error."}
    bhived_id: {type: string, description: "The saved lesson or, for a duplicate, the existing one."}
    action_performed: {type: string}
    remarks: {type: string, description: "What the writer should know, such as that the lesson waits for review."}
