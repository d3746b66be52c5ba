Resources:
  AlarmTopic:
    Type: AWS::SNS::Topic

  FailedRefreshes:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  ServiceFaultsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: &anyInFiveMinutes
        Statistic: Sum
        Period: 300
        EvaluationPeriods: 1
        Threshold: 0
        ComparisonOperator: GreaterThanThreshold
        TreatMissingData: notBreaching
        AlarmActions: [{ Ref: AlarmTopic }]
      AlarmDescription: A request was answered with internal or unavailable
      Namespace: Varforge
      MetricName: ServiceFaults
      Dimensions:
        - { Name: service, Value: "${self:provider.environment.POWERTOOLS_SERVICE_NAME}" }

  CompileErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: The compile function crashed, timed out or ran out of memory
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - { Name: FunctionName, Value: { Ref: CompileLambdaFunction } }

  ReviewErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: The review function crashed, timed out or ran out of memory
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - { Name: FunctionName, Value: { Ref: ReviewLambdaFunction } }

  RunErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: The run function crashed, timed out or ran out of memory
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - { Name: FunctionName, Value: { Ref: RunLambdaFunction } }

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: The HTTP API answered with a 5xx status
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions:
        - { Name: ApiId, Value: { Ref: HttpApi } }

  FailedRefreshesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: A scheduled refresh failed, and so did its retry
      # The queue's depth would stay raised for as long as it keeps the event, and so hide the next failure.
      Namespace: AWS/Lambda
      MetricName: AsyncEventsDropped
      Dimensions: &ofRefresh
        - { Name: FunctionName, Value: { Ref: RefreshLambdaFunction } }

  SilentScheduleAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *anyInFiveMinutes
      AlarmDescription: The schedule has started no refresh for ${param:refreshSilenceHours} hours
      Namespace: AWS/Lambda
      MetricName: AsyncEventsReceived
      Dimensions: *ofRefresh
      Period: 3600
      EvaluationPeriods: ${param:refreshSilenceHours}
      ComparisonOperator: LessThanOrEqualToThreshold
      TreatMissingData: breaching

Outputs:
  AlarmTopicArn:
    Description: Subscribe to this to hear of the alarms
    Value: { Ref: AlarmTopic }
