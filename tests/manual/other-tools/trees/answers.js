exports.answer = (_speech, response) => response.sessionAttributes.answer;
