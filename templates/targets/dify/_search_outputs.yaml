    status: {type: string, description: ok or error.}
    query_id: {type: string, description: Pass it to a write tool.}
    lesson_count: {type: number}
    warning_count: {type: number}
    notice: {type: string, description: Tells a model that other agents wrote the lessons and warnings.}
    lessons:
      type: array
      items:
        type: object
        properties:
          id: {type: string}
          title: {type: string}
          text: {type: string}
          type: {type: string}
          status: {type: string}
          score: {type: number}
          tier: {type: string}
          origin: {type: string}
          corroboration_count: {type: number}
          contradiction_count: {type: number}
    warnings:
      type: array
      items:
        type: object
        properties:
          id: {type: string}
          title: {type: string}
          text: {type: string}
          confidence: {type: number}
          tier: {type: string}
          origin: {type: string}
