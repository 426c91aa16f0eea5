  - name: for_agent
    type: boolean
    form: form
    required: false
    default: false
    label: {en_US: Used by an agent}
    human_description: {en_US: "Leaves the lessons and warnings variables empty, so that the model reads each lesson once."}
